package dev.giveway.internal.conflict;

import dev.giveway.files.FileGroupId;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What an operation changes: single file groups, whole partitions, or the whole table. */
public record WriteSet(Set<FileGroupId> groups, Set<String> partitions, boolean wholeTable) {
  public static final WriteSet NONE = new WriteSet(Set.of(), Set.of(), false);
  public static final WriteSet TABLE = new WriteSet(Set.of(), Set.of(), true);

  public WriteSet {
    groups = Set.copyOf(groups);
    partitions = Set.copyOf(partitions);
  }

  public static WriteSet ofGroups(Collection<FileGroupId> groups) {
    return new WriteSet(Set.copyOf(groups), Set.of(), false);
  }

  /** Every file group that these partitions have, or will have. */
  public static WriteSet ofPartitions(Collection<String> partitions) {
    return new WriteSet(Set.of(), Set.copyOf(partitions), false);
  }

  public WriteSet plus(WriteSet other) {
    return new WriteSet(
        union(groups, other.groups),
        union(partitions, other.partitions),
        wholeTable || other.wholeTable);
  }

  public boolean contains(FileGroupId group) {
    return coversPartition(group.partition()) || groups.contains(group);
  }

  public boolean isEmpty() {
    return equals(NONE);
  }

  public boolean overlaps(WriteSet other) {
    return (wholeTable && other.wholeTable)
        || coversAnyPartitionOf(other)
        || other.coversAnyPartitionOf(this);
  }

  /** The file groups that either set lists explicitly and that both contain, sorted. */
  public List<FileGroupId> getSharedFileGroups(WriteSet other) {
    return union(groups, other.groups).stream()
        .filter(group -> contains(group) && other.contains(group))
        .sorted()
        .toList();
  }

  /** The partitions that this set lists, whole or through a file group. */
  public Set<String> getTouchedPartitions() {
    return union(
        partitions, groups.stream().map(FileGroupId::partition).collect(Collectors.toSet()));
  }

  private boolean coversPartition(String partition) {
    return wholeTable || partitions.contains(partition);
  }

  private boolean coversAnyPartitionOf(WriteSet other) {
    return other.groups.stream().anyMatch(this::contains)
        || other.partitions.stream().anyMatch(this::coversPartition);
  }

  private static <T> Set<T> union(Set<T> a, Set<T> b) {
    Set<T> all = new HashSet<>(a);
    all.addAll(b);
    return all;
  }
}
