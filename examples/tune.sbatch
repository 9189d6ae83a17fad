#!/bin/sh
# Tunes a long list as a Slurm job array. Each task takes one shard and writes a folder of its own.
#
#     sbatch --wait examples/tune.sbatch sizes.txt shards [OPTION]...
#     honefft wisdom merge shards/* --wisdom wisdom
#
# Submit it again with the same array size after a time limit: finished problems are skipped.
#SBATCH --job-name=honefft-tune
#SBATCH --array=0-7
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=16
#SBATCH --time=04:00:00
set -eu
list=$1
folder=$2
shift 2
exec honefft tune -f "$list" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --wisdom "$folder/$SLURM_ARRAY_TASK_ID" "$@"
