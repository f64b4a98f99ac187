SELECT min, max, histogram
FROM axes
WHERE layer = $layer AND axis = $axis
