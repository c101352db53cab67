"""A message becomes commands, by a button, by the model's reader or by the local one."""
