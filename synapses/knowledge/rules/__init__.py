"""Rules: what they name, whether the code keeps them, and the file that holds them."""
