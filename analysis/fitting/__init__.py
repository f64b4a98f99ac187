"""From vectors to axes: whitening, ICA, and the consensus of several starts (step 3 of the paper)."""
