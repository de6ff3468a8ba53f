"""The block world: Minecraft's cells and materials, in the plugin or in a browser."""
