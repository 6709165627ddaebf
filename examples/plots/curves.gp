# Learning curves with their 95% bands, from curves.csv in this folder.
set datafile separator comma
set terminal pngcairo size 1100,560 noenhanced font "sans,11"
set output "curves.png"

stats "curves.csv" skip 1 using 2 nooutput
episodes = int(STATS_max)
methods = STATS_records / episodes
array names[methods]
stats "curves.csv" skip 1 using (names[int($0) / episodes + 1] = strcol(1), 0) nooutput

# Okabe and Ito's colours, which the colour-blind can tell apart; then dashes.
array colours = ["#000000", "#E69F00", "#56B4E9", "#009E73", "#0072B2", "#D55E00", "#CC79A7"]
colour(m) = colours[(m - 1) % |colours| + 1]
dash(m) = (m - 1) / |colours| + 1
first(m) = (m - 1) * episodes
last(m) = m * episodes - 1

set border 3
set tics nomirror
set grid ytics linecolor "#dddddd" linetype 1
set key outside right top Left reverse
set xlabel "Episode"
set ylabel "Mean discounted return, with its 95% interval"
set xrange [1:episodes > 1 ? episodes : 2]
set offsets 0, 0, 1e-9, 1e-9
plot for [m = 1:methods] "curves.csv" skip 1 every ::first(m)::last(m) \
         using 2:($3 - (valid(4) ? $4 : 0)):($3 + (valid(4) ? $4 : 0)) with filledcurves \
         fillstyle transparent solid 0.13 noborder linecolor rgb colour(m) notitle, \
     for [m = 1:methods] "curves.csv" skip 1 every ::first(m)::last(m) using 2:3 with lines \
         linewidth 2 linecolor rgb colour(m) dashtype dash(m) title sprintf("%s", names[m])
