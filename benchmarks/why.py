"""Times `why` over all layers of a T5-small warehouse, once the model is loaded.

python benchmarks/why.py WAREHOUSE
"""

import sys
import time
from functools import partial

from timing import median_seconds

from icadb.interventions import why

CASES = {
    "He did not see the woman.": "nicht",
    "The central bank announced on Thursday that it would not raise interest rates this year.": "nicht",
}

if __name__ == "__main__":
    for text, word in CASES.items():
        call = partial(why, sys.argv[1], text, "en", word, to="de")
        call()
        started = time.process_time()
        seconds = median_seconds(call)
        print(f"{len(text.split())} words: {seconds:.2f} s, {(time.process_time() - started) / 3:.2f} s of CPU")
