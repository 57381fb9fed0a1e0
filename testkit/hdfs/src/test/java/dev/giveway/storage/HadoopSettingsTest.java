package dev.giveway.storage;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.client.impl.DfsClientConf;
import org.junit.jupiter.api.Test;

class HadoopSettingsTest {
  @Test
  void aCloseLooksAgainSoonerAndGivesUpNoEarlier() {
    Configuration site = new Configuration();
    DfsClientConf own = new DfsClientConf(HadoopStorage.withShortCloseDelay(site));
    DfsClientConf stock = new DfsClientConf(site);

    assertThat(stock.getBlockWriteLocateFollowingInitialDelayMs()).isEqualTo(400);
    assertThat(own.getBlockWriteLocateFollowingInitialDelayMs()).isLessThan(10);
    assertThat(timeout(own)).isBetween(timeout(stock), 2 * timeout(stock));
  }

  private static long timeout(DfsClientConf client) {
    return client.getBlockWriteLocateFollowingInitialDelayMs()
        * ((1L << client.getNumBlockWriteLocateFollowingRetry()) - 1);
  }
}
