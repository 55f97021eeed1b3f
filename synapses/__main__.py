from synapses.cli.main import main

main()
