# The map, coloured and numbered by partition, from partitions.csv in this folder.
set datafile separator comma
stats "partitions.csv" skip 1 using 2:3 nooutput
width = STATS_max_x + 1
height = STATS_max_y + 1
stats "partitions.csv" skip 1 using 1 nooutput
count = STATS_records / (width * height)
array heights[count]
stats "partitions.csv" skip 1 using (heights[int($0 / (width * height)) + 1] = $1, 0) nooutput

set terminal pngcairo size 440 * count, 480 noenhanced font "sans,11"
set output "partitions.png"
unset key
unset tics
set size ratio -1
set xrange [-0.5:width - 0.5]
set yrange [height - 0.5:-0.5]
small = sprintf("sans,%d", 1 + 85 / (width > height ? width : height))
large = sprintf("sans bold,%d", 1 + 150 / (width > height ? width : height))

# Stepping hues by the golden ratio keeps neighbouring numbers far apart.
fraction(x) = x - floor(x)
shade(p) = hsv2rgb(fraction(0.55 + p * 0.618034), 0.25 + 0.15 * (int(p) % 3), 0.97)

set multiplot layout 1, count
do for [i = 1:count] {
    from = (i - 1) * width * height
    to = i * width * height - 1
    stats [*:*][*:*] "partitions.csv" skip 1 every ::from::to using 5 nooutput
    set title sprintf("Height %d: %d partition%s", heights[i], STATS_max, STATS_max > 1 ? "s" : "")
    plot "partitions.csv" skip 1 every ::from::to \
             using 2:3:(0.5):(0.5):(strcol(4) eq "wall" ? 0x444444 : shade($5)) with boxxyerror \
             fillstyle solid border linecolor "white" linecolor rgb variable, \
         "" skip 1 every ::from::to using 2:3:(strcol(4) eq "open" ? strcol(5) : "") \
             with labels font small textcolor "#555555", \
         "" skip 1 every ::from::to using 2:3:(strlen(strcol(4)) == 1 ? strcol(4) : "") \
             with labels font large
}
unset multiplot
