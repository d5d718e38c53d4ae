"""One run of a spider: its leased pages, their way to the library, and how it ends. `run` wires it up."""
