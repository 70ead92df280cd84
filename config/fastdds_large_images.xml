<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS's default shared-memory segment is smaller than one camera frame, so frames get lost.
  Start the process that PUBLISHES the images with:
    export FASTRTPS_DEFAULT_PROFILES_FILE=/path/to/this/file   (Humble, Jazzy)
    export FASTDDS_DEFAULT_PROFILES_FILE=/path/to/this/file    (Kilted, Lyrical)
  In a container, /dev/shm needs room for the segment.

  Name no network transport here: ROS_LOCALHOST_ONLY=1 switches off only the built-in ones.
  Those come after this segment, which therefore does the sending.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_segment</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_segment</transport_id>
      </userTransports>
      <useBuiltinTransports>true</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
