"""What an agent may do, and the gate that every action passes."""
