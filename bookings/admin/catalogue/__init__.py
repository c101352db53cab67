"""Everything in the business file, as forms. They keep the same rules, so that what they save can be dumped."""
