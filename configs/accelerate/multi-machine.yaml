# Run on each machine with its own --machine_rank, and --main_process_ip set to the address of the first.
# num_processes is the total: one for each GPU or, on machines with none, one for each machine.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
num_processes: 2
main_process_port: 29500
rdzv_backend: static
same_network: true
