"""All inference: files to a plan, and questions where the evidence does not settle one."""
