from elecbert.cli import main

main()
