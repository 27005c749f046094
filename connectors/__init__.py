"""All traffic with folders, archives and outside services."""
