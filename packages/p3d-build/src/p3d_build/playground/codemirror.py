"""The pins of CodeMirror and of all that it imports. Each package is one ES module, so no bundler is needed."""

from p3d_build.npm import NpmPackage

CODEMIRROR = (
    NpmPackage(
        "@codemirror/autocomplete",
        "6.20.4",
        {
            "dist/index.js": "0bc143dbdc725b9cd2a550a552b4f3a8cfd057948b274eee9f0689b3eb9ad798",
            "LICENSE": "05c6130cda97e7600ca91427a41e8a065efcf82365fc0293e7de80faec494c07",
        },
    ),
    NpmPackage(
        "@codemirror/commands",
        "6.11.2",
        {
            "dist/index.js": "5e3befa29104aed0434a918528d1b8b1a62dc352343c0abfcddd0fa47ef9cc6c",
            "LICENSE": "05c6130cda97e7600ca91427a41e8a065efcf82365fc0293e7de80faec494c07",
        },
    ),
    NpmPackage(
        "@codemirror/lang-python",
        "6.2.1",
        {
            "dist/index.js": "c60274624c703cb07b471a2de503b319b222b87e140445c09ce57415130b5eca",
            "LICENSE": "05c6130cda97e7600ca91427a41e8a065efcf82365fc0293e7de80faec494c07",
        },
    ),
    NpmPackage(
        "@codemirror/language",
        "6.13.1",
        {
            "dist/index.js": "3ee82597686d97904b1c0df409661c2e6386e206b9122ac309622e225a0075ff",
            "LICENSE": "05c6130cda97e7600ca91427a41e8a065efcf82365fc0293e7de80faec494c07",
        },
    ),
    NpmPackage(
        "@codemirror/lint",
        "6.9.8",
        {
            "dist/index.js": "93c2a30861db4ea35d63a9621b1b6da204a9f7ae9b8792196c72c4480e6539b2",
            "LICENSE": "05c6130cda97e7600ca91427a41e8a065efcf82365fc0293e7de80faec494c07",
        },
    ),
    NpmPackage(
        "@codemirror/search",
        "6.7.3",
        {
            "dist/index.js": "cd3706b0cfb397e84294930e95e589aeb27627cca8b908d33ac6ba0a5f5739cd",
            "LICENSE": "05c6130cda97e7600ca91427a41e8a065efcf82365fc0293e7de80faec494c07",
        },
    ),
    NpmPackage(
        "@codemirror/state",
        "6.7.6",
        {
            "dist/index.js": "cf4ffe7d177bf2c7c5da66c49be0811cc79a29e12cb658238876bbdcef12939c",
            "LICENSE": "05c6130cda97e7600ca91427a41e8a065efcf82365fc0293e7de80faec494c07",
        },
    ),
    NpmPackage(
        "@codemirror/streamparser",
        "6.0.0",
        {
            "dist/index.js": "03b1109bc091c1f70e34abbd6161cd1675280a10ac5d26fffdede446076e4bb6",
            "LICENSE": "05c6130cda97e7600ca91427a41e8a065efcf82365fc0293e7de80faec494c07",
        },
    ),
    NpmPackage(
        "@codemirror/view",
        "6.44.5",
        {
            "dist/index.js": "e010a643a135621d88620922cac91060a0ee718b219698e5da65c017b1ea8348",
            "LICENSE": "05c6130cda97e7600ca91427a41e8a065efcf82365fc0293e7de80faec494c07",
        },
    ),
    NpmPackage(
        "@lezer/common",
        "1.5.7",
        {
            "dist/index.js": "4abb5d4d85574df1b4f8c2e509c5d67fee4aa7b0ff4666b641481e7a5fe0f40f",
            "LICENSE": "568902fb66eaf1f11750e966b33fd7b5d7c618e65af09f35ef843635bcf5f1ba",
        },
    ),
    NpmPackage(
        "@lezer/highlight",
        "1.2.5",
        {
            "dist/index.js": "8984bb2887a6354d3e5ac79bdd7e522948f1cee1dda16aac77d9473f10696d7c",
            "LICENSE": "568902fb66eaf1f11750e966b33fd7b5d7c618e65af09f35ef843635bcf5f1ba",
        },
    ),
    NpmPackage(
        "@lezer/lr",
        "1.4.14",
        {
            "dist/index.js": "ba6584ce48e83251fb7f60ace2fae3891985f4d3f028518755d0faebe0280950",
            "LICENSE": "568902fb66eaf1f11750e966b33fd7b5d7c618e65af09f35ef843635bcf5f1ba",
        },
    ),
    NpmPackage(
        "@lezer/python",
        "1.1.21",
        {
            "dist/index.js": "1aef1d88bf9f987467f93dfd44a9f76e6b5a351f87bcdc2883a5df55ed52e480",
            "LICENSE": "54bd812a6d334e0c438b78a43cea74b67e882739fd3450115ddc7c52be5706c1",
        },
    ),
    NpmPackage(
        "@marijn/find-cluster-break",
        "1.0.4",
        {
            "src/index.js": "4e9e441fac9db54e09e4e3b1cb0b0393da207ebe943f2ff9efc577821fc03751",
            "LICENSE": "9360b00fdd091f05c783b568bdd46c679c41b72415599252de98949462ea1acb",
        },
    ),
    NpmPackage(
        "crelt",
        "1.0.7",
        {
            "index.js": "924800defa2bf95a0bfd16dde589ecebbcd9e36b03635274da84968c77a3721e",
            "LICENSE": "23852ebf6aef7fadffc92514b3c5df163a8651f2c3ed0dbb494cb49d93bd5de5",
        },
    ),
    NpmPackage(
        "style-mod",
        "4.1.5",
        {
            "src/style-mod.js": "9ef4f1f242d438a2bb9ba8b7d580cc4aa7ea00734223468fcedecacbd961aa3b",
            "LICENSE": "cb4474e26547397169061d3586c00022cda5330a1b64fa13e872319f3b63aff1",
        },
    ),
    NpmPackage(
        "w3c-keyname",
        "2.2.8",
        {
            "index.js": "b649dec4f01c7c5eb05be4641b5b698c6938231ee50b38e17a2f0f822ca3df2e",
            "LICENSE": "869c30f368eb08735e779027b9f4bc9fea2f39624351856aebe42741f0bc0884",
        },
    ),
)
