"""The types of the plugin contract, which `p3d.backend` exports."""
