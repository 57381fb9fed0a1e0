<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.giveway</groupId>
    <artifactId>giveway</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>giveway-test-s3</artifactId>
  <description>Starts SeaweedFS on loopback. Its tests run in the s3 profile.</description>

  <properties>
    <seaweedfs.skip>true</seaweedfs.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-s3</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-conflict-resolution</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-conflict-resolution</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-test</artifactId>
      <version>${curator.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>ch.qos.logback</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <skipTests>${seaweedfs.skip}</skipTests>
          <!-- No test may reach the developer's own AWS account. -->
          <excludedEnvironmentVariables>AWS_PROFILE,AWS_REGION,AWS_SESSION_TOKEN,AWS_ENDPOINT_URL,AWS_ENDPOINT_URL_S3,AWS_IGNORE_CONFIGURED_ENDPOINT_URLS</excludedEnvironmentVariables>
          <environmentVariables>
            <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
            <AWS_ACCESS_KEY_ID>testkey</AWS_ACCESS_KEY_ID>
            <AWS_SECRET_ACCESS_KEY>testsecret</AWS_SECRET_ACCESS_KEY>
            <AWS_CONFIG_FILE>${project.build.directory}/no-aws-config</AWS_CONFIG_FILE>
            <AWS_SHARED_CREDENTIALS_FILE>${project.build.directory}/no-aws-config</AWS_SHARED_CREDENTIALS_FILE>
          </environmentVariables>
          <systemPropertyVariables>
            <zookeeper.admin.enableServer>false</zookeeper.admin.enableServer>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <configuration>
          <rules>
            <bannedDependencies>
              <includes combine.children="append">
                <include>dev.giveway:giveway-timeline-core</include>
                <include>dev.giveway:giveway-s3</include>
                <include>dev.giveway:*:*:*:test</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Needs SeaweedFS's weed, named by GIVEWAY_WEED or on the PATH. -->
      <id>s3</id>
      <properties>
        <seaweedfs.skip>${skipTests}</seaweedfs.skip>
      </properties>
    </profile>
  </profiles>
</project>
