from robot_vision.cli.main import main

main()
