"""What a formula means in its context: terms for the kernel, in general or in a small instance."""
