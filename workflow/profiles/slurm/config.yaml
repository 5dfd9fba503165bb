# snakemake --profile workflow/profiles/slurm
# Each device's partition and constraint go in config.yaml, under measure.nodes: see docs/clusters.md.
executor: slurm
jobs: 32
latency-wait: 60
rerun-incomplete: true

# For the jobs that take no timings. --default-resources replaces this whole list, and portcast's rules then
# still get 30 minutes and 4000 MB.
default-resources:
  runtime: 30
  mem_mb: 4000
  # slurm_partition: compute
  # slurm_account: my-project

# With an accounting database, the plugin asks sacct and guesses your account. Without one, set these:
# slurm-status-command: squeue
# slurm-no-account: true
