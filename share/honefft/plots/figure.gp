# Draws any of honefft's plots. `honefft plot CSV -o plot.gp` gives a copy with its data in front:
#
#     $data      x and y, in one block for each series
#     names[i]   of each series
#     guides     the number of first series that are lines; the others are points
#     points     the number of all points
#
# and the title, the labels and the ranges of the axes.

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes differ too.
array colours[7] = [0x0072B2, 0xD55E00, 0x009E73, 0x000000, 0xCC79A7, 0x56B4E9, 0xE69F00]
array shapes[8] = [7, 8, 12, 1, 4, 6, 10, 2]
colour(i) = colours[1 + (i - guides - 1) % 7]
shape(i) = shapes[1 + (i - guides - 1) % 8]
size = (points > 2000 ? 0.6 : points > 600 ? 0.85 : 1.3) * (GPVAL_TERM eq 'pngcairo' ? 1 : 0.55)

set grid lc rgb '#dddddd' lt 1
set border 3
set tics nomirror
set key below Left reverse samplen 2 width 1 height 1
set clip two

plot for [i = 1:guides] $data index i - 1 \
         with lines lc rgb '#666666' lw 2 dt 1 + (i - 1) % 5 title names[i], \
     for [i = guides + 1:|names|] $data index i - 1 \
         with points lc rgb colour(i) pt shape(i) ps size lw 1.4 title names[i]
