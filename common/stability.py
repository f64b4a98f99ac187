"""Which axes count as unstable."""

UNSTABLE_BELOW = 0.9  # of `stability`: the |r| at which an independent start finds the axis again
