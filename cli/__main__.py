from icadb.cli import main

main(prog_name="icadb")
