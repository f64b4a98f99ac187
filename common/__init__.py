"""What every part of icadb shares: errors, progress, devices, memory and language tags."""
