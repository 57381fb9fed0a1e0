package dev.giveway.testkit.interop;

import dev.giveway.testkit.stock.Engine;

class Hudi11IT extends AdapterContract {
  @Override
  Engine getEngine() {
    return Engine.SPARK_3_HUDI_1_1;
  }
}
