SELECT layer, axis, neighbour, dependence AS value
FROM axis_neighbours
ORDER BY layer, axis, rank
