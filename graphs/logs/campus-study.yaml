# A week of the invented site in ../machines/campus. The jobs were drawn at random, and the starts
# that the log records come from a replay with --backfill-depth 3 --pass-interval 60.
machine: ../machines/campus/slurm.conf
jobs: campus.sacct
associations: campus.assoc
