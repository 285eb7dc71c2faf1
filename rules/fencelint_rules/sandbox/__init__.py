"""The boundary switched off, or its escape hatches open."""
