# snakemake --profile workflow/profiles/generic
# For PBS Professional and LSF. Each device's queue goes in config.yaml, under measure.nodes: see docs/clusters.md.
__use_yte__: true
__definitions__:
  - import shlex, sys
  - from portcast.measure.scheduler import CANCEL
__variables__:
  scheduler: ?shlex.quote(sys.executable) + " -m portcast.measure.scheduler"

executor: cluster-generic
cluster-generic-submit-cmd: ?scheduler + " submit"
cluster-generic-status-cmd: ?scheduler + " status"
cluster-generic-cancel-cmd: ?str(CANCEL)
jobs: 32
latency-wait: 60
max-status-checks-per-second: 1
rerun-incomplete: true

# For the jobs that take no timings. --default-resources replaces this whole list, and portcast's rules then
# still get 30 minutes and 4000 MB.
default-resources:
  runtime: 30
  mem_mb: 4000
  # slurm_partition: workq # the queue
  # slurm_account: my-project
