#include "net/handshake.h"

#include <sodium.h>
#include <string.h>

#include "base/error.h"

#define MAGIC "weirnet"

struct proof {
    struct card card;
    uint8_t mac[crypto_auth_BYTES];
};

_Static_assert(sizeof(struct hello) == 48 && sizeof(struct proof) == 656, "no padding");
_Static_assert(sizeof(struct proof) <= WIRE_RECORD_MAX, "a proof is one record");
_Static_assert(KEY_BYTES == crypto_auth_KEYBYTES, "the key is a MAC key");

void identity_make(struct identity *identity, const struct card *card, const void *secret,
                   size_t secret_length)
{
    identity->card = *card;
    crypto_generichash(identity->key, sizeof identity->key, secret, secret_length, NULL, 0);
}

static enum role other_role(const struct handshake *handshake)
{
    return handshake->role == ROLE_DIALLER ? ROLE_LISTENER : ROLE_DIALLER;
}

/* The role keeps a proof from being reflected, and the nonces keep it from being replayed. */
static void sign(const struct handshake *handshake, const struct identity *identity, enum role role,
                 struct proof *proof)
{
    struct {
        uint64_t role;
        uint8_t nonces[2][NONCE_BYTES];
        struct card card;
    } text = { .role = role, .card = proof->card };
    memcpy(text.nonces, handshake->nonces, sizeof text.nonces);
    crypto_auth(proof->mac, (const uint8_t *)&text, sizeof text, identity->key);
}

static int send_hello(struct handshake *handshake)
{
    struct hello hello = { .magic = MAGIC, .version = PROTOCOL_VERSION, .role = handshake->role };
    memcpy(hello.nonce, handshake->nonces[handshake->role], NONCE_BYTES);
    return wire_write(&handshake->wire, &hello, sizeof hello);
}

static int send_proof(struct handshake *handshake, const struct identity *identity)
{
    struct proof proof = { .card = identity->card };
    sign(handshake, identity, handshake->role, &proof);
    return wire_write(&handshake->wire, &proof, sizeof proof);
}

int handshake_begin(struct handshake *handshake, enum role role)
{
    handshake->role = role;
    handshake->greeted = false;
    randombytes_buf(handshake->nonces[role], NONCE_BYTES);
    return role == ROLE_DIALLER ? send_hello(handshake) : 0;
}

static int take_hello(struct handshake *handshake, const struct identity *identity)
{
    struct hello hello;
    int whole = wire_read(&handshake->wire, &hello, sizeof hello);
    if (whole < 0)
        return whole;
    /* Garbage is often shorter than a hello, so the magic is judged as it comes. */
    size_t known = whole ? sizeof hello.magic : MIN(handshake->wire.filled, sizeof hello.magic);
    if (memcmp(handshake->wire.record, MAGIC, known) != 0 ||
        (whole && hello.role != other_role(handshake)))
        return error_set(EBADMSG, "it is not a Weir node");
    if (!whole)
        return 0;

    if (handshake->role == ROLE_LISTENER)
        TRY(send_hello(handshake));
    if (hello.version != PROTOCOL_VERSION)
        return error_set(EPROTO, "it speaks protocol version %u, and this node version %d",
                         hello.version, PROTOCOL_VERSION);
    memcpy(handshake->nonces[hello.role], hello.nonce, NONCE_BYTES);
    handshake->greeted = true;
    return handshake->role == ROLE_DIALLER ? send_proof(handshake, identity) : 0;
}

static int take_proof(struct handshake *handshake, const struct identity *identity)
{
    struct proof proof;
    int whole = wire_read(&handshake->wire, &proof, sizeof proof);
    if (whole <= 0)
        return whole;

    struct proof expected = { .card = proof.card };
    sign(handshake, identity, other_role(handshake), &expected);
    bool proved = sodium_memcmp(proof.mac, expected.mac, sizeof proof.mac) == 0;
    if (handshake->role == ROLE_LISTENER) {
        static const struct proof refusal;
        TRY(proved ? send_proof(handshake, identity)
                   : wire_write(&handshake->wire, &refusal, sizeof refusal));
    }
    if (!proved)
        return error_set(EACCES, "it has a different secret");
    handshake->card = proof.card;
    TRY(card_compare(&identity->card, &proof.card));
    return 1;
}

int handshake_step(struct handshake *handshake, const struct identity *identity)
{
    return handshake->greeted ? take_proof(handshake, identity) : take_hello(handshake, identity);
}
