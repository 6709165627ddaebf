# Learning curves on the nearest and the farthest targets, from sweep_curves.csv in this folder.
set datafile separator comma
set terminal pngcairo size 1200,480 noenhanced font "sans,11"
set output "near_far.png"

stats "sweep_curves.csv" skip 1 using 1:2 nooutput
array walls = [STATS_min_x, STATS_max_x]
array names = ["Near", "Far"]
array colours = ["#0072B2", "#D55E00"]
episodes = STATS_max_y
name(i) = sprintf("%s: %d added wall%s", names[i], walls[i], walls[i] > 1 ? "s" : "")
running_mean(value) = (total = $2 == 1 ? value : total + value, total / $2)
total = 0

set border 3
set tics nomirror
set grid ytics linecolor "#dddddd" linetype 1
set key above
set xlabel "Episode"
set xrange [1:episodes > 1 ? episodes : 2]
set offsets 0, 0, 1e-9, 1e-9
set multiplot layout 1, 2
set ylabel "Mean discounted return of the episodes so far"
plot for [i = 1:2] "sweep_curves.csv" skip 1 using 2:($1 == walls[i] ? running_mean($3) : NaN) \
         with lines linewidth 2 linecolor rgb colours[i] title name(i)
set ylabel "Regret of the episode"
plot for [i = 1:2] "sweep_curves.csv" skip 1 using 2:($1 == walls[i] ? $4 : NaN) \
         with lines linewidth 2 linecolor rgb colours[i] title name(i)
unset multiplot
