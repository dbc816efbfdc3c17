"""The second reader: a language model on the operator's server, whose opinions are evidence."""
