# The arguments with which each example is profiled, and the runs on which its patches are checked.
profiled:
  waves: 700 200
  aquifer: "56"
  flood: 400 50
  stars: 3000 4
  argon: 9 10
checked:
  waves: [./waves 200 100]
  aquifer: [./aquifer 16]
  flood: [./flood 60 50]
  stars: [build/stars 300 4]
  argon: [./argon 6 4]
harmless: {}
