"""`arcloom doctor`: tries what a run would need, and says what to mend."""
