# Accumulated reward and regret against the task difference, from sweep.csv in this folder.
set encoding utf8
set datafile separator comma
set terminal pngcairo size 1200,480 noenhanced font "sans,11"
set output "sweep.png"

stats "sweep.csv" skip 1 using 2 nooutput
set border 3
set tics nomirror
set grid ytics linecolor "#dddddd" linetype 1
set key above
set logscale x
set xrange [STATS_min / 1.5:STATS_max * 1.5]
set xlabel "Task difference \316\224"
set offsets 0, 0, 1e-9, 1e-9
interval(column) = valid(column) ? column(column) : 0
set multiplot layout 1, 2
set ylabel "Discounted return, summed over the episodes"
plot "sweep.csv" skip 1 using 2:3:(interval(4)) with yerrorlines linewidth 2 pointtype 7 \
         linecolor "#0072B2" title "seapot, with its 95% interval", \
     "" skip 1 using 2:5 with lines dashtype 2 linecolor "#000000" title "Expected optimum"
set ylabel "Regret per episode"
plot "sweep.csv" skip 1 using 2:6:(interval(7)) with yerrorlines linewidth 2 pointtype 7 \
         linecolor "#0072B2" title "seapot, labelled with the added walls", \
     "" skip 1 using 2:6:1 with labels right offset -0.8, 0.7 notitle
unset multiplot
