"""The plain duckdb shell, as users run it."""

import json
import subprocess
import sys

SHELL = [sys.executable, "-m", "duckdb_cli"]


def shell(database, query, cwd=None):
    return subprocess.run([*SHELL, "-json", str(database), query], capture_output=True, text=True, cwd=cwd)


def shell_rows(database, query):
    result = shell(database, query)
    assert not result.stderr
    return json.loads(result.stdout or "[]")


def open_shell(database):
    command = [*SHELL, "-list", "-noheader", str(database)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
