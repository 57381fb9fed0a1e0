package dev.giveway.storage;

/** The size of the volume that holds a table, and how much of it this process can still write. */
public record DiskSpace(long totalBytes, long availableBytes) {}
