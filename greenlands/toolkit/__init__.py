"""What an agent author or a data user installs. It needs no Django."""
