# One process: a GPU if there is one, else every core. The recipe sets the precision.
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
num_processes: 1
