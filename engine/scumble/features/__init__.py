"""What is measured on an image before any class is known."""
