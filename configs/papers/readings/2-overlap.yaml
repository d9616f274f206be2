title: Overlapping-clustering paper
tables: [overlap-table-1, overlap-table-2]
readings:
  a power on the kernel: {studies: [reading-kernel-power, reading-kernel-power-unstemmed]}
