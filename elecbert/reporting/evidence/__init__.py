"""What is known of the posts and the models, before it is put in words or drawn."""
