# Every key is optional, and shows its default. docs/reference/settings.md lists the rest.
quick: false # a small run, to try things out
strict: false # fail if published data cannot be fetched, instead of leaving its part out
seed: 0
store: measurements # your timings; only ever added to
device_folders: [] # folders of your own device files

# Your own programs, to be advised on:
#   programs:
#     solver: {folder: ../solver, build: make, run: ./solver small.in}
programs: {}

measure:
  devices: [auto] # the host and whatever is detected; on a cluster, name them: [openmp, h100]

advice:
  devices: [] # every device, if empty
  margin: 2 # a port must be this many times as fast as its rival

platforms:
  source: serial # whose counters explain the times; knl for the paper's experiment
  target: null # the device to compare with, such as k40; null is every other one in the store

parameters:
  sweeps: {} # your own programs, timed over their parameters
