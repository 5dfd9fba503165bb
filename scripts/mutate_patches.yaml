# The arguments with which each example is profiled, and the runs on which its patches are checked.
profiled:
  argon: 9 10
  flood: 400 50
  stars: 3000 4
  aquifer: "56"
  waves: 700 200
checked:
  waves: [./waves 200 100]
  aquifer: [./aquifer 16]
  flood: [./flood 60 50]
  stars: [build/stars 300 4]
  argon: [./argon 7 5] # at this size, atoms cross between cells
harmless: {}
