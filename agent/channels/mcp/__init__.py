"""The MCP server. Only `server` loads the SDK, which takes seconds."""
