#!/bin/sh
# mpirun.sh RANKS PROGRAM ...: Open MPI on this machine alone, through shared memory and loopback.
ranks=$1
shift
exec mpirun --allow-run-as-root --oversubscribe --bind-to none --host "localhost:$ranks" -n "$ranks" \
    --mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none \
    --mca oob_tcp_if_include lo --mca plm isolated --mca mpi_yield_when_idle 1 "$@"
