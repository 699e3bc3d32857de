"""What every part of a worker uses: a job's context, programs and processes."""
