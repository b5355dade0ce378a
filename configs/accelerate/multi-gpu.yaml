# A process for each GPU of one machine. Give --num_processes if it has other than two.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
