# Where targets differ from the source, from spikes.csv and cells.csv in this folder.
set encoding utf8
set datafile separator comma
stats "cells.csv" skip 1 using 2:3 nooutput
width = STATS_max_x + 1
height = STATS_max_y + 1
count = STATS_records / (width * height)
stats "cells.csv" skip 1 using 1:4 nooutput
array walls = [STATS_min_x, STATS_max_x]
most = STATS_max_y > 0 ? STATS_max_y : 1
stats "spikes.csv" skip 1 using 2 nooutput
pairs = STATS_max + 1

set terminal pngcairo size 1200, 440 * count noenhanced font "sans,11"
set output "changes.png"
unset key
set palette defined (0 "#ffffff", 1 "#E69F00")
set cbrange [0:most]
set cblabel "Pairs that differ in the cell"
mine(value) = $1 == walls[i] ? value : NaN
side(column, kind, value) = strcol(column) eq kind ? mine(value) : NaN
array kinds = ["wall", "added"]
array colours = ["#000000", "#C00000"]

set multiplot
do for [i = 1:count] {
    stats [*:*][*:*] "cells.csv" skip 1 using (mine($4)) nooutput
    set title sprintf("Target with %d added walls: %s = %d", walls[i], "\316\224", STATS_sum)
    set origin 0, 1 - 1.0 * i / count
    set size noratio 0.58, 1.0 / count
    set border 3
    set tics nomirror
    set xlabel "State and action"
    set ylabel "Jensen-Shannon distance"
    plot [0:pairs][0:1.05] "spikes.csv" skip 1 using 2:(mine($3)) with impulses linecolor "#0072B2"

    set title "On the map, with added walls in red"
    set origin 0.58, 1 - 1.0 * i / count
    set size ratio -1 0.42, 1.0 / count
    set border 15
    unset xtics
    unset ytics
    unset xlabel
    unset ylabel
    plot [-0.5:width - 0.5][height - 0.5:-0.5] \
         "cells.csv" skip 1 using 2:(mine($3)):(0.5):(0.5):4 with boxxyerror \
             fillstyle solid border linecolor "#eeeeee" linecolor palette, \
         for [k = 1:2] "" skip 1 using ($2 - 0.5):(side(5, kinds[k], $3 + 0.5)):(1):(0) \
             with vectors nohead linewidth 2.5 linecolor rgb colours[k], \
         for [k = 1:2] "" skip 1 using ($2 + 0.5):(side(6, kinds[k], $3 - 0.5)):(0):(1) \
             with vectors nohead linewidth 2.5 linecolor rgb colours[k]
    set xtics
    set ytics
}
unset multiplot
