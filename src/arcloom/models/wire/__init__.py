"""What goes to a model server and comes back, in every form that servers give it."""
