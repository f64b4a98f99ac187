FROM axis_top($layer, $axis, n := 30)
