typedef struct { int id; float weight; } Packet;

kernel void send(write_only pipe Packet to, write_only pipe uint ids) {
    Packet packet = { 3, 0.5f };
    uint id = 4;
    write_pipe(to, &packet);
    write_pipe(ids, &id);
}

kernel void receive(read_only pipe Packet from, read_only pipe uint ids, global atomic_int *sum) {
    Packet packet;
    uint id;
    read_pipe(from, &packet);
    read_pipe(ids, &id);
    atomic_fetch_add(sum, packet.id + (int)id);
}
